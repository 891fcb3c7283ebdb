"""Parse, repair, rewrite and mine the web's real, broken HTML."""
