"""The thesis's designs, its rankings, and the miner."""
