"""Running work: tasks, threads, processes, Dask and the queue. No recommender is in it."""
