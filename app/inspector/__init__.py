"""The inspector window, which displays the blocks, votes and histograms behind a decision."""
