"""From a photo to a result: the model file, its runtime, the search and the tracker."""
