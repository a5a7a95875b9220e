"""A live room: its matrix, its guessing game, its address, and the page that phones open."""
