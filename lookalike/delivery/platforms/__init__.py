"""One file for each ad platform, which fills in `base.Platform`."""
