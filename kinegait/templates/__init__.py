"""The motion template and body shape that ship with kinegait. See README.md for their origin."""
