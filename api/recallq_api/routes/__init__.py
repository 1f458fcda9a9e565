"""The routes. The app includes the `router` of every module here."""
