"""The automatic checks that an app must pass: format, tests, properties and examples."""
