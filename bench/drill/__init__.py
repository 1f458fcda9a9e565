"""The fault drill: writes and recalls go on while the fleet's processes are killed, frozen and restarted."""
