"""Which features, alone or together, make a model's prediction for one row? `explain_model.py`."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier

import hardcase

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
model = GradientBoostingClassifier(random_state=0).fit(X, y)
print(hardcase.explain(model.decision_function, X.iloc[0], X.median(), order=2))
