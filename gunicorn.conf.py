"""What gunicorn needs for mahaviz. It reads this file when it is started in this folder."""

threads = 16  # costly work, and the files that wait for it, take up to nine
timeout = 120  # the first start compiles the kernels
limit_request_line = 0  # a link names its columns, and may pass the usual 4,094 bytes
