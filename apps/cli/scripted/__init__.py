"""The demo's scripted contributors, and the libraries that they build from recordings."""
