"""See how collaborative filtering works, and learn which recommender suits your data."""
