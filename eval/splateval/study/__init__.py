"""Stored results arranged by method, scene and run: what tables, reports and figures start from."""
