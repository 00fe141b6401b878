"""Asks a model through its maker's SDK. Only `asking` and the protocol modules import anything heavy."""
