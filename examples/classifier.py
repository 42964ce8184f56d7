"""Tell three simulated people apart by their gait, with scikit-learn.

python examples/classifier.py

With recordings of your own, pass their paths in place of the analyses.
"""

from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kinegait
from kinegait.recognition import GaitSignature
from kinegait.simulate import simulate

PEOPLE = [1, 2, 3]


def walks(**how):
    return [kinegait.extract(simulate(seed=person, **how).masks, fps=30) for person in PEOPLE]


model = make_pipeline(GaitSignature(), StandardScaler(), KNeighborsClassifier(1))
model.fit(walks(speed_m_s=1.2) + walks(speed_m_s=1.3, direction="left"), PEOPLE * 2)
print("Recognised as:", model.predict(walks(speed_m_s=1.25, start_phase=0.7)))
