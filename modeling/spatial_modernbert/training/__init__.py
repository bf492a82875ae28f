"""Annotated pages, the page generator, augmentation and training."""
