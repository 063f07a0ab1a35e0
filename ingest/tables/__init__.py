"""Rows with named columns: CSV, Excel, Parquet and flat JSON."""
