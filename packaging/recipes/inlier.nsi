; For one user, with no need for an administrator. for_windows.py defines APP, ICON, OUTPUT, TYPES, VERSION and KB.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Inlier"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Inlier"

!define WINDOW "$INSTDIR\inlier-window.exe"
!define KIND "Inlier.Picture"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Inlier"

!include MUI2.nsh
!include WinMessages.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Inlier will be removed. Your photos and libraries stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Offer EXTENSION
    WriteRegStr HKCU "Software\Classes\${EXTENSION}\OpenWithProgids" "${KIND}" ""
!macroend

!macro Withdraw EXTENSION
    DeleteRegValue HKCU "Software\Classes\${EXTENSION}\OpenWithProgids" "${KIND}"
!macroend

!macro ChangePath CHANGE
    ExecWait '"${WINDOW}" --path ${CHANGE}'
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

; A running program can't be opened for writing.
!macro RequireClosed PROGRAM
    ${DoWhile} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "Inlier is running. Close it, then choose Retry." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

Section
    !insertmacro RequireClosed "${WINDOW}"
    !insertmacro RequireClosed "$INSTDIR\inlier.exe"
    RMDir /r "$INSTDIR\_internal"
    SetOutPath "$INSTDIR"
    File /r "${APP}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Inlier.lnk" "${WINDOW}"
    !insertmacro ChangePath add

    WriteRegStr HKCU "Software\Classes\${KIND}\Application" ApplicationName "Inlier"
    WriteRegStr HKCU "Software\Classes\${KIND}\shell\open" FriendlyAppName "Inlier"
    WriteRegStr HKCU "Software\Classes\${KIND}\shell\open\command" "" '"${WINDOW}" "%1"'
    !define ACTION Offer
    !include "${TYPES}"

    WriteRegStr HKCU "${UNINSTALL}" DisplayName "Inlier"
    WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL}" EstimatedSize ${KB}
    WriteRegDWORD HKCU "${UNINSTALL}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL}" NoRepair 1
SectionEnd

; Only what the installer made is named, so nothing of the user's can go with it.
Section Uninstall
    !insertmacro RequireClosed "${WINDOW}"
    !insertmacro RequireClosed "$INSTDIR\inlier.exe"
    !insertmacro ChangePath remove
    !define /redef ACTION Withdraw
    !include "${TYPES}"
    DeleteRegKey HKCU "Software\Classes\${KIND}"
    DeleteRegKey HKCU "${UNINSTALL}"
    Delete "$SMPROGRAMS\Inlier.lnk"
    RMDir /r "$INSTDIR\_internal"
    Delete "${WINDOW}"
    Delete "$INSTDIR\inlier.exe"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
SectionEnd
