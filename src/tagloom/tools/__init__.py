"""Small programs on tagloom's public interface: check, fix, fmt, score and explain."""
