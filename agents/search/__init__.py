"""Information-set tree search for any game of the contract, guided by a script or a network."""
