//! Access models of learning theory: oracles, meters, learners and refuters.
