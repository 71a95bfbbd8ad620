"""Running a job: cutting it into parts, and doing those on threads or on a Dask cluster."""
