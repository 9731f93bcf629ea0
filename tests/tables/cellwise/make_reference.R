# Writes this folder's tables and cellWise's results on them. Run it in this folder.
suppressMessages(library(cellWise))
set.seed(1)

simulated <- function(n, p, rho, wrong, value, missing) {
  x <- matrix(rnorm(n * p), n) %*% chol(rho^abs(outer(1:p, 1:p, "-")))
  x[runif(n * p) < wrong] <- value
  x[runif(n * p) < missing] <- NA
  round(x, 3)
}
cars <- read.csv("../../../datasets/topgear.csv")
cars <- cbind(log(cars[c("Price", "Displacement", "BHP", "Torque", "TopSpeed")]),
              cars[c("Acceleration", "MPG", "Weight", "Length", "Width", "Height")])
tables <- list(
  far = simulated(300, 6, -0.9, 0.1, 5, 0),
  gaps = simulated(300, 8, 0.7, 0.08, -4, 0.05),
  cars = round(as.matrix(cars[rowMeans(is.na(cars)) < 0.5, ]), 3)
)

put <- function(x, name, part) {
  write.table(x, paste0(name, part, ".csv"), sep = ",", na = "nan",
              row.names = FALSE, col.names = FALSE)
}
for (name in names(tables)) {
  x <- tables[[name]]
  fit <- cellMCD(x, checkPars = list(coreOnly = TRUE, silent = TRUE))
  put(x, name, "")
  put(signif(rbind(fit$mu, fit$S), 6), name, "_estimate")
  put(which(fit$W == 0 & !is.na(x), arr.ind = TRUE), name, "_cells")
}
