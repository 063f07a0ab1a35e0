"""The posts on disk: Parquet files in a folder or a bucket, published as a Delta Lake table."""
