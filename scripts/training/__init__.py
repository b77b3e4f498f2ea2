"""Training of the learned method. The modules that train networks do not import the product."""
