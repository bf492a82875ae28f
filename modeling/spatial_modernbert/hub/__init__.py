"""Repos for the Hugging Face Hub: their cards, folders and upload."""
