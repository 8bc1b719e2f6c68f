"""What judges get: their page, their Anvil files and the clips."""
