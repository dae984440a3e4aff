"""Colours that are given by the code points of ITU-T H.273, as in video, HEIC and AVIF: wide gamuts and HDR."""

from typing import NamedTuple

import cv2
import numpy as np

_LINEAR, _PQ, _HLG = 8, 16, 18
_D65 = 0.3127, 0.3290
_SRGB = (0.64, 0.33), (0.30, 0.60), (0.15, 0.06)
_P3 = (0.680, 0.320), (0.265, 0.690), (0.150, 0.060)
_WIDE_PRIMARIES = {9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)), 11: _P3, 12: _P3}

_REFERENCE_WHITE, _HLG_PEAK = 203, 1000  # candelas a square metre (ITU-R BT.2408)
_SHOULDER = 0.8  # of white. An HDR picture is dimmed until its brightest hundredth begins here, and is bent beyond.
_MOST_DIMMING = 2.5  # or a view of the sun would turn all else black
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_ROWS_AT_ONCE = 512
_STEPS = 4095  # of linear light, which is finer than the darkest step of 8-bit sRGB


class Cicp(NamedTuple):
    primaries: int
    transfer: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    @property
    def is_like_srgb(self) -> bool:
        """Screens show the curves and primaries of ordinary video as if they were sRGB's."""
        return not (self.is_hdr or self.transfer == _LINEAR or self.primaries in _WIDE_PRIMARIES)

    def to_srgb(self, pixels: np.ndarray) -> np.ndarray:
        dimming = 1.0
        if self.is_hdr:
            step = max(pixels.shape) // 200 + 1
            brightest = np.quantile(self._light(pixels[::step, ::step]) @ _LUMINANCE, 0.99)
            dimming = float(np.clip(brightest / _SHOULDER, 1, _MOST_DIMMING))
        light = np.linspace(0, 1, _STEPS + 1)
        levels = np.rint(255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055))
        converted = np.empty_like(pixels)
        for top in range(0, len(pixels), _ROWS_AT_ONCE):
            light = self._light(pixels[top : top + _ROWS_AT_ONCE]) / dimming
            light = _bent(light) if self.is_hdr else light
            converted[top : top + _ROWS_AT_ONCE] = levels[(light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)]
        return converted

    def _light(self, pixels: np.ndarray) -> np.ndarray:
        """Give linear sRGB, in which 1 is the white of paper."""
        light = cv2.LUT(pixels, self._curve(np.linspace(0, 1, 256)).astype(np.float32))
        if primaries := _WIDE_PRIMARIES.get(self.primaries):
            light = cv2.transform(light, np.linalg.solve(_to_xyz(_SRGB), _to_xyz(primaries)))
        if self.transfer == _HLG:  # its signal is the scene's light, which a screen shows with a gamma of 1.2
            light *= _HLG_PEAK / _REFERENCE_WHITE * (light @ _LUMINANCE).clip(0)[..., None] ** 0.2
        return light

    def _curve(self, signal: np.ndarray) -> np.ndarray:
        """Undo the transfer function. PQ and HLG are those of ITU-R BT.2100, tables 4 and 5."""
        if self.transfer == _PQ:
            root = signal ** (1 / 78.84375)
            share = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
            return share * 10_000 / _REFERENCE_WHITE
        if self.transfer == _HLG:
            return np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        if self.transfer == _LINEAR:
            return signal
        return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _bent(light: np.ndarray) -> np.ndarray:
    excess, room = (light - _SHOULDER).clip(0), 1 - _SHOULDER
    return light - excess + room * excess / (room + excess)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> np.ndarray:
    *columns, white = (np.array([x / y, 1, (1 - x - y) / y]) for x, y in (*primaries, _D65))
    return np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)
