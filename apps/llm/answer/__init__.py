"""The parts of the answer reader. Other packages use `apps.llm.reader`."""
