from rhinopanel.supervisor import run

run()
