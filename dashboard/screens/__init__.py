"""The Streamlit pages. They lay out what the rest of the package computes."""
