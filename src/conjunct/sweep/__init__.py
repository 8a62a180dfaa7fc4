"""Run a grid of jobs, locally or on Dask, and resume it."""
