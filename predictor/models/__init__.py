"""Models: their files, their fitting, and the scores that they give."""
