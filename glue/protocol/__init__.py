"""RL-Glue 3's socket protocol and task specs (Tanner & White 2009)."""
