"""The study of Carrozza et al., which compares learning algorithms and sets of metrics by cross-validation."""
