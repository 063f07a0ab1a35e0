"""The Streamlit dashboard, the report and exports."""
