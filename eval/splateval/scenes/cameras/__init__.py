"""A trained model's cameras, split and photos, read as the 3DGS code reads them."""
