"""Learning from a survey’s answers: `candidates` are judged by a `learner`, for a `revision`.

The learner compares candidates by their looks, their photo's looks, their crowding and what the
model made of them. It expects one answer in 25 to be wrong. The new shares are laid down as
density, which gives ρ and the contested regions. The doubt of both the frozen model and the learner
stays in a photo's interval.
"""
