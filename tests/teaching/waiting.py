import time


def finish(app):
    """Rerun an AppTest, as the progress bar does in a browser, until no run is under way."""
    while app.get("progress"):
        time.sleep(0.1)
        app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app
