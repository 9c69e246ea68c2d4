# Solve exported owl-squared cases in R, by accelerated proximal gradient.
#
#   dirtyowl export cases --program owl-squared
#   Rscript examples/exchange.R cases answers
#   dirtyowl grade cases answers

library(jsonlite)

owl_prox <- function(v, weights) {
  rank <- order(abs(v), decreasing = TRUE)
  sizes <- numeric(length(v))
  sizes[rank] <- pmax(-isoreg(weights - abs(v)[rank])$yf, 0)
  sign(v) * sizes
}

solve_owl <- function(X, y, weights) {
  step <- 1 / norm(X, "2")^2
  coef <- ahead <- numeric(ncol(X))
  age <- 0
  for (i in 1:100000) {
    moved <- owl_prox(ahead + step * drop(crossprod(X, y - X %*% ahead)), step * weights)
    if (max(abs(moved - ahead)) <= 1e-11 * max(abs(moved))) break
    # Momentum starts again whenever it points uphill.
    age <- if (sum((ahead - moved) * (moved - coef)) > 0) 0 else age + 1
    ahead <- moved + age / (age + 3) * (moved - coef)
    coef <- moved
  }
  moved
}

folders <- commandArgs(trailingOnly = TRUE)
dir.create(folders[2], showWarnings = FALSE)
for (id in fromJSON(file.path(folders[1], "manifest.json"))$cases) {
  name <- paste0(id, ".json")
  problem <- fromJSON(file.path(folders[1], name))$problem
  started <- Sys.time()
  coef <- solve_owl(problem$X, problem$y, problem$lam * problem$weights)
  answer <- list(format = 1, coef = coef, seconds = as.numeric(Sys.time() - started, "secs"))
  # Without digits = NA, jsonlite keeps four decimals.
  write_json(answer, file.path(folders[2], name), digits = NA, auto_unbox = TRUE)
}
