"""Someone at the Review page, who asks the server as the page's script does."""

import io

import pandas as pd


class Reviewer:
    def __init__(self, dashboard, query, author=""):
        self.dashboard, self.http, self.query = dashboard, dashboard.http, query
        self.author = author

    def under(self, more):
        return Reviewer(self.dashboard, f"{self.query}&{more}", self.author)

    def page(self, path="/review"):
        return self.dashboard.frame(self.query, path)

    def desk(self):
        return self.page()["desk"]["desk"]

    def post(self, route, **body):
        return self.http.post(f"/{route}{self.query}", json={"author": self.author, **body})

    def decide(self, decision, *cells, **more):
        response = self.post("decisions", decision=decision, cells=cells, **more)
        assert response.status_code == 200, response.text
        return response.json

    def asked(self, decision, *cells, **more):
        """The question that a decision gets in place of being stored."""
        response = self.post("decisions", decision=decision, cells=cells, **more)
        assert response.status_code == 409, response.text
        return response.json

    def queue(self):
        return {item["cell"]: item["reason"] for item in self.desk()["queue"]["items"]}

    def download(self, kind):
        with self.http.get(f"/download/{kind}{self.query}") as response:
            assert response.status_code == 200, response.text
            return response.data

    def log(self):
        log = io.BytesIO(self.download("decisions.csv"))
        return pd.read_csv(log, dtype=str, keep_default_na=False)

    def decided(self):
        return [(int(e.row), e.column, e.decision) for e in self.log().itertuples()]

    def resume(self, log, **more):
        with io.BytesIO(log) as file:
            form = {"file": (file, "log.csv"), "author": self.author, **more}
            return self.http.post(f"/decisions/log{self.query}", data=form)
