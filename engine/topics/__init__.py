"""The Compact Topical Descriptor. [CTD] is Duan, Ji, Chen and Gao, "Towards Compact Topical Descriptors"."""
