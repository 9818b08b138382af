"""The order of a formula on a region, and the linear search that compares two orders."""
