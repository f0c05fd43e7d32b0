"""Inputs and independent reference implementations for the tests."""
