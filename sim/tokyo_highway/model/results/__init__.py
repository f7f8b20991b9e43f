"""The data in each job's result, one module for each job. The views draw and print from this alone."""
