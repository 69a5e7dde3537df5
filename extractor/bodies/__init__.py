"""Method bodies as trees that look the same for Java and C++, and the analyses that the hazard rules share."""
