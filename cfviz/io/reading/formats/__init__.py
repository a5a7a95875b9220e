"""A source's bytes to tables of text. What the cells mean is left to the guesses."""
