"""What games show: estimates with their intervals, with or without their luck."""
