"""Filters on metadata, dates and source IDs: parsing them into conditions, and testing many records against one."""
