"""The papers that a methods paragraph cites."""

# By the words that cite it.
_PAPERS = {
    "Benjamini and Hochberg 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false"
    " discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal"
    " Statistical Society B 57, 289–300. doi:10.1111/j.2517-6161.1995.tb02031.x",
    "Box and Cox 1964": "Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations."
    " Journal of the Royal Statistical Society B 26, 211–252."
    " doi:10.1111/j.2517-6161.1964.tb00553.x",
    "Cerioli 2010": "Cerioli, A. (2010). Multivariate outlier detection with high-breakdown"
    " estimators. Journal of the American Statistical Association 105, 147–156."
    " doi:10.1198/jasa.2009.tm09147",
    "Dempster, Laird and Rubin 1977": "Dempster, A. P., Laird, N. M. and Rubin, D. B. (1977)."
    " Maximum likelihood from incomplete data via the EM algorithm. Journal of the Royal"
    " Statistical Society B 39, 1–38. doi:10.1111/j.2517-6161.1977.tb01600.x",
    "Hardin and Rocke 2005": "Hardin, J. and Rocke, D. M. (2005). The distribution of robust"
    " distances. Journal of Computational and Graphical Statistics 14, 928–946."
    " doi:10.1198/106186005X77685",
    "Hubert, Rousseeuw and Vanden Branden 2005": "Hubert, M., Rousseeuw, P. J. and Vanden"
    " Branden, K. (2005). ROBPCA: a new approach to robust principal component analysis."
    " Technometrics 47, 64–79. doi:10.1198/004017004000000563",
    "Hubert, Rousseeuw and Verdonck 2012": "Hubert, M., Rousseeuw, P. J. and Verdonck, T. (2012)."
    " A deterministic algorithm for robust location and scatter. Journal of Computational and"
    " Graphical Statistics 21, 618–637. doi:10.1080/10618600.2012.672100",
    "Pedregosa et al. 2011": "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in"
    " Python. Journal of Machine Learning Research 12, 2825–2830.",
    "Raymaekers and Rousseeuw 2024": "Raymaekers, J. and Rousseeuw, P. J. (2024). The cellwise"
    " minimum covariance determinant estimator. Journal of the American Statistical Association"
    " 119, 2610–2621. doi:10.1080/01621459.2023.2267777",
    "Rousseeuw 1984": "Rousseeuw, P. J. (1984). Least median of squares regression. Journal of the"
    " American Statistical Association 79, 871–880. doi:10.1080/01621459.1984.10477105",
    "Rousseeuw and Van Driessen 1999": "Rousseeuw, P. J. and Van Driessen, K. (1999). A fast"
    " algorithm for the minimum covariance determinant estimator. Technometrics 41, 212–223."
    " doi:10.1080/00401706.1999.10485670",
    "Yeo and Johnson 2000": "Yeo, I.-K. and Johnson, R. A. (2000). A new family of power"
    " transformations to improve normality or symmetry. Biometrika 87, 954–959."
    " doi:10.1093/biomet/87.4.954",
}


def references(paragraph: str) -> list[str]:
    return [paper for citation, paper in _PAPERS.items() if citation in paragraph]
