"""Every file format that the package reads or writes."""
