"""The experiments of the two papers, their baseline methods, and the data sets that they read."""
