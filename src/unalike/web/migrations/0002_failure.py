import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("web", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(on_delete=models.CASCADE, to="web.participant"),
                ),
                ("step", models.CharField(max_length=60)),
                ("message", models.TextField()),
                ("happened_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
    ]
