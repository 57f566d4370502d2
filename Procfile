web: errand serve
