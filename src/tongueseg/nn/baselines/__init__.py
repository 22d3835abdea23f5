"""The networks that the BGHNet paper is compared with."""
